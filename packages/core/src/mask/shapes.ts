import type { Span } from './span.js';

// Every pattern here is linear. A long run is scanned only from its start, or is consumed by the match that scans it.

/** The start of a word, also straight after an escape such as `%20` or `\n`. */
const START = '(?:(?<![\\w-])|(?<=%[\\dA-Fa-f]{2}|\\\\[nrt]))';

/** Tokens that say what they are: how each starts, and what follows. */
const TOKENS: [prefix: string, rest: string][] = [
  ['eyJ', '[\\w-]{8,}\\.[\\w-]*(?:\\.[\\w-]*){1,3}(?<!\\.)'],
  // A slug such as `sk-learn-guide-for-2024` has no long unbroken part, and no capital.
  ['sk-', '(?=[\\w-]*(?:[A-Z]|[a-z\\d]{16}))[\\w-]{20,}'],
  ['[sr]k_(?:live|test)_|whsec_', '[A-Za-z\\d]{10,}'],
  ['gh[pousr]_|github_pat_|npm_|hf_|gsk_|shp(?:at|ss|ca)_|do[opr]_v1_|lin_api_|ntn_', '(?=\\w*[A-Za-z\\d]{20})\\w+'],
  ['glpat-|xox[abeprs]-|xapp-|GOCSPX-|xai-|pypi-', '(?=[\\w-]*[A-Za-z\\d]{10})(?=[\\w-]*[A-Z\\d])[\\w-]{16,}'],
  ['AKIA|ASIA', '[A-Z\\d]{16}\\b'],
  ['AIza', '[\\w-]{30,}'],
  ['ya29\\.', '[\\w.-]{20,}'],
  ['SG\\.', '[\\w-]{16,}\\.[\\w-]{16,}'],
  ['AGE-SECRET-KEY-1', '[A-Z\\d]{20,}'],
];

// Each prefix comes before the look at what precedes it, which lets the search skip most of a text.
const TOKEN = new RegExp(
  TOKENS.map(([prefix, rest]) => `(?:${prefix})(?<=${START}(?:${prefix}))${rest}`).join('|'),
  'g',
);

const SECRET_NAME =
  '(?:token|secret|pass(?:word|wd|phrase|code)|pwd|(?:api|access|secret|private)[_-]?key|authorization|' +
  'credentials?|session[_-]?id|sessid|jwt)';
const SECRET_KEY = new RegExp(`${SECRET_NAME}$`, 'i');
const SECRET_PARAMETER = /(?:^|[_-])(?:sig|signature|auth|otp|pass|sid|session|ticket|SAMLResponse)$/i;
/** These also name ordinary things, so only a long value counts. */
const MAYBE_SECRET_PARAMETER = /^(?:key|code)$/i;
const LONG_VALUE = 16;

/** In each of these the first group, which ends the match, is the secret. */
const INTRODUCED = [
  /(?:Bearer|bearer|BEARER)(?: |%20)(?=[\w.~+/-]{0,40}[\d_]|[\w.~+/-]{24})([\w.~+/-]{8,}=*)/g,
  /[Aa]uthorization\\?"?: ?\\?"?(?:Basic|[Tt]oken) ([\w+/-]{8,}=*)/g,
  /:\/\/([^\s/?#"<>\\]{1,512})(?=@[\w[])/g,
  /hooks\.slack\.com\/services\/([\w/]{20,})/g,
  /discord(?:app)?\.com\/api\/webhooks\/\d{1,30}\/([\w-]{20,})/g,
];

const ASSIGNMENT = /(?:=|%3D)(?<=(^|[?&#;\s"]|%3F|%26|\\n)([\w.-]{1,60})( ?)(=|%3D))/g;
/** As in a `.env` file or in source code. */
const OPENING_QUOTE = / ?(?:\\?"|')/y;
const QUOTED_VALUE = /(?<=")[^\n"\\]*|[^\n"'\\]*/y;
const PLAIN_VALUE = /[^\s&#"<>\\)]*/y;
const ENCODED_VALUE = /[^\s&#"<>\\)]*?(?=%26|[\s&#"<>\\)]|$)/y;
const JSON_MEMBER = /":(?<="([\w-]{1,60})(\\?)":) ?\\?"/g;
const JSON_VALUE = /(?:[^"\\\n]|\\.){0,8192}/y;
const NESTED_JSON_VALUE = /[^"\\\n]*/y;

const PRIVATE_KEY = /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
const KEY_END = /-----END [A-Z\d ]{0,40}-----/g;
const KEY_BODY = /(?:(?:\s|\\[nr]){0,8}[A-Za-z\d+/=]{16,}){0,1000}/y;
/** No key is longer, so a lone first line cannot hide the rest of a page. */
const KEY_CHARS = 16_384;

/** Whether the value under a key of this name is a secret. */
export const isSecretKey = (name: string): boolean => SECRET_KEY.test(name);

/** The end of what a sticky pattern matches at an index. */
function endOf(pattern: RegExp, text: string, index: number): number {
  const sticky = new RegExp(pattern);
  sticky.lastIndex = index;
  return sticky.test(text) ? sticky.lastIndex : index;
}

function* assignments(text: string): Generator<Span> {
  let done = 0;
  for (const { index, 1: before = '', 2: name = '', 3: space, 4: sign = '' } of text.matchAll(ASSIGNMENT)) {
    if (index < done) continue;
    const isInUrl = /^[?&#;%]/.test(before);
    const isSure = isSecretKey(name) || (isInUrl && SECRET_PARAMETER.test(name));
    if (!isSure && !(isInUrl && MAYBE_SECRET_PARAMETER.test(name))) continue;
    const afterSign = index + sign.length;
    const start = isInUrl ? afterSign : endOf(OPENING_QUOTE, text, afterSign);
    const isQuoted = start > afterSign;
    // `token = fetchToken()` is code.
    if (space && !isQuoted) continue;
    const unquoted = sign === '=' ? PLAIN_VALUE : ENCODED_VALUE;
    const end = endOf(isQuoted ? QUOTED_VALUE : unquoted, text, start);
    // Outside an address, `password=None` is more likely to be documentation.
    const least = isSure ? (isInUrl ? 1 : 8) : LONG_VALUE;
    if (end - start < least) continue;
    done = end;
    yield [start, end];
  }
}

function* jsonMembers(text: string): Generator<Span> {
  for (const { index, 0: opening, 1: name = '', 2: escaped } of text.matchAll(JSON_MEMBER)) {
    if (!isSecretKey(name)) continue;
    const start = index + opening.length;
    yield [start, endOf(escaped ? NESTED_JSON_VALUE : JSON_VALUE, text, start)];
  }
}

function* privateKeys(text: string): Generator<Span> {
  const ends = text.matchAll(KEY_END);
  let last: RegExpExecArray | null | undefined = null;
  for (const { index, 0: first } of text.matchAll(PRIVATE_KEY)) {
    while (last === null || (last && last.index < index)) last = ends.next().value;
    const isClosed = last && last.index - index < KEY_CHARS;
    yield [index, last && isClosed ? last.index + last[0].length : endOf(KEY_BODY, text, index + first.length)];
  }
}

/** The parts of a text that are secrets by their shape or by what introduces them. */
export function* shapeSpans(text: string): Generator<Span> {
  for (const { index, 0: token } of text.matchAll(TOKEN)) yield [index, index + token.length];
  for (const pattern of INTRODUCED) {
    for (const { index, 0: match, 1: secret = '' } of text.matchAll(pattern)) {
      if (secret !== 'git') yield [index + match.length - secret.length, index + match.length];
    }
  }
  yield* assignments(text);
  yield* jsonMembers(text);
  yield* privateKeys(text);
}
