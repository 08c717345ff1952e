import { GenkanError } from '@genkan/core';
import { openTrustStore, registerExtension, runNativeHost } from '@genkan/node';
import { checkInstallation, checkRegistration, parseExtensionId } from '@genkan/node/admin';

/** The native host. The browser names the extension that it is starting this for. */
export async function host(origin: string | undefined): Promise<void> {
  if (!origin) {
    throw new GenkanError('INVALID_ARGUMENT', 'Only a browser starts the host.', 'To try it, run `genkan doctor`.');
  }
  const trust = openTrustStore({ surface: 'host' });
  const { home } = trust;
  const extensionId = parseExtensionId(origin);
  await runNativeHost({
    trust,
    extensionId,
    health: () => checkInstallation({ home }),
    registration: {
      status: () => checkRegistration({ home, extensionId }),
      repair: (browser) => registerExtension({ home, extensionId, browsers: browser && [browser] }),
    },
  });
}
