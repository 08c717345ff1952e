import type { Koffi } from './native.js';

// From softpub.h, wintrust.h and wincrypt.h.
const GENERIC_VERIFY_V2 = Buffer.from('6bc5aa0044cdd0118cc200c04fc295ee', 'hex');
const WTD_UI_NONE = 2;
const WTD_REVOKE_NONE = 0;
const WTD_CHOICE_FILE = 1;
const WTD_STATEACTION_VERIFY = 1;
const WTD_STATEACTION_CLOSE = 2;
const WTD_CACHE_ONLY_URL_RETRIEVAL = 0x1000;
const CERT_NAME_SIMPLE_DISPLAY_TYPE = 4;
const NAME_CHARS = 512;

/** `WINTRUST_DATA` on 64-bit Windows: its size, and the offsets of the fields that are used. */
const DATA = { size: 88, ui: 24, revocation: 28, choice: 32, file: 40, action: 48, state: 56, flags: 72 };
/** `WINTRUST_FILE_INFO`. */
const FILE = { size: 32, path: 8 };
/** The offset of `pCert` in `CRYPT_PROVIDER_CERT`. */
const CERTIFICATE = 8;

/** The publisher in a file's embedded signature, if Windows trusts it. Revocation is not checked: that needs a network. */
export function publisherOf(koffi: Koffi, path: string): string | undefined {
  const wintrust = koffi.load('wintrust.dll');
  const verify = wintrust.func('int32_t WinVerifyTrust(intptr_t, void *, void *)');
  const providerOf = wintrust.func('void *WTHelperProvDataFromStateData(uint64_t)');
  const signerOf = wintrust.func('void *WTHelperGetProvSignerFromChain(void *, uint32_t, int, uint32_t)');
  const certificateOf = wintrust.func('void *WTHelperGetProvCertFromChain(void *, uint32_t)');
  const nameOf = koffi
    .load('crypt32.dll')
    .func('uint32_t CertGetNameStringW(void *, uint32_t, uint32_t, void *, void *, uint32_t)');

  // One buffer holds both structs and the path, so that all three live as long as the call needs them.
  const wide = Buffer.from(`${path}\0`, 'utf16le');
  const data = Buffer.alloc(DATA.size + FILE.size + wide.length);
  const file = koffi.address(data) + BigInt(DATA.size);
  wide.copy(data, DATA.size + FILE.size);
  data.writeUInt32LE(FILE.size, DATA.size);
  data.writeBigUInt64LE(file + BigInt(FILE.size), DATA.size + FILE.path);
  data.writeUInt32LE(DATA.size);
  data.writeUInt32LE(WTD_UI_NONE, DATA.ui);
  data.writeUInt32LE(WTD_REVOKE_NONE, DATA.revocation);
  data.writeUInt32LE(WTD_CHOICE_FILE, DATA.choice);
  data.writeBigUInt64LE(file, DATA.file);
  data.writeUInt32LE(WTD_STATEACTION_VERIFY, DATA.action);
  data.writeUInt32LE(WTD_CACHE_ONLY_URL_RETRIEVAL, DATA.flags);
  try {
    if (verify(-1, GENERIC_VERIFY_V2, data) !== 0) return undefined;
    const provider = providerOf(data.readBigUInt64LE(DATA.state));
    const signer = provider && signerOf(provider, 0, 0, 0);
    const leaf = signer && certificateOf(signer, 0);
    if (!leaf) throw new Error(`${path} is trusted, and has no signer`);
    const name = Buffer.alloc(2 * NAME_CHARS);
    const certificate = koffi.decode(leaf, CERTIFICATE, 'void *');
    const chars = nameOf(certificate, CERT_NAME_SIMPLE_DISPLAY_TYPE, 0, null, name, NAME_CHARS);
    return name.toString('utf16le', 0, 2 * (chars - 1)) || undefined;
  } finally {
    data.writeUInt32LE(WTD_STATEACTION_CLOSE, DATA.action);
    verify(-1, GENERIC_VERIFY_V2, data);
  }
}
