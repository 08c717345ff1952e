const KiB = 1024;
const MiB = 1024 * KiB;

/** The limits that input can run into. `docs/limits.md` says what happens at each. */
export const LIMITS = {
  /** Chrome closes the port on a larger frame from the host. */
  frameToBrowserBytes: MiB,
  /** Chrome's own limit on a frame from the extension. */
  frameFromBrowserBytes: 64 * MiB,
  /** A call's line on the bridge, which leaves room for the host's envelope. */
  requestBytes: 1000 * KiB,
  /** A reply's line on the bridge. */
  replyBytes: 64 * MiB,
  /** A line on the bridge before the peer has attached. */
  handshakeLineBytes: 16 * KiB,
  /** A line from an MCP client. */
  mcpLineBytes: 4 * MiB,
  /** Nesting of arguments and results. */
  valueDepth: 64,
  /** A client's name or a session's label. */
  labelChars: 200,
  refusalChars: 32_000,
  browsers: 16,
  /** Throw-away profiles come and go, so the oldest without a passkey make way. */
  browsersWithoutPasskey: 32,
  /** Tab ids that a broker remembers the browser of. */
  rememberedTabs: 10_000,
  /** The default; the trust record can raise it. */
  clients: 8,
  clientsMax: 256,
  /** Connections beyond the clients being served: the idle and the unpaired. */
  spareConnections: 64,
  /** An unpaired program gets little of the host's memory. */
  heldCalls: 64,
  pendingPairings: 32,
  pairingCodeMs: 15 * 60_000,
  /** How long the person has to touch a passkey. */
  passkeyMs: 5 * 60_000,
  proofMs: 120_000,
  sessionsPerClient: 256,
  callsInFlightPerClient: 2048,
  handshakes: 32,
  handshakeMs: 10_000,
  rateBurst: 1024,
  ratePerSecond: 1000,
  trustRecordBytes: 256 * KiB,
  recordLockMs: 10_000,
  policyHistoryEntries: 100,
  auditFileBytes: 8 * MiB,
  auditFieldChars: 300,
  auditRingEntries: 200,
  /** How long a call waits for a browser that is starting. */
  hostWaitMs: 5000,
  /** A call's default deadline. Time spent waiting for the person does not count. */
  callMs: 30_000,
  /** How long a caller waits for the person before `APPROVAL_PENDING`. */
  approvalWaitMs: 45_000,
  /** How long an answer waits for its call to be retried. */
  approvalKeepMs: 120_000,
  /** Prompts of one kind that one session can have waiting. */
  promptQueue: 8,
  promptWindows: 8,
  /** How long a session outlives its host, waiting for its broker to reconnect. */
  sessionResumeMs: 30_000,
  /** Typed passwords and the like that are remembered for masking. The oldest is forgotten first. */
  knownSecrets: 256,
  secretsPerDocument: 200,
  secretsPerTask: 20,
  cursorTexts: 32,
  cursorChars: 16_000_000,
  recentTabs: 8,
  requestsPerTab: 1000,
  urlChars: 300,
  /** So that no page can overflow the stack. */
  walkDepth: 400,
  targetNameChars: 100,
  listedOptions: 20,
  suggestedOptions: 25,
  listedMatches: 25,
  matchContextChars: 200,
  ambiguousMatches: 10,
  /** Model APIs refuse or shrink anything larger. */
  screenshotPixels: 2000,
  /** A longer page could not be read once shrunk. */
  screenshotPagePixels: 4000,
  changeTokens: 300,
  changedStates: 8,
  watchedFields: 200,
  surveyedElements: 20_000,
  dialogChars: 5000,
  dialogRefusalChars: 500,
  titleChars: 120,
  listedNewTabs: 5,
  logLines: 100,
  logLineChars: 500,
  quotedChars: 1000,
  schemaChars: 4000,
  loggedValues: 100,
  shownValues: 20_000,
  shownDepth: 32,
  shownChars: 8_000_000,
  pageScriptWorlds: 10,
  pageScriptStartMs: 2000,
  pageScriptMessageChars: 4_000_000,
  pageScriptStoredChars: 1_000_000,
  pageScriptKeyChars: 1000,
  pageScriptCalls: 1024,
  pageScriptFetches: 16,
  pageScriptResponseBytes: 3_000_000,
  replayWindow: 1024,
  replyTokens: 8000,
  replyTokensMax: 1_000_000,
  batchSteps: 100,
  waitMsMax: 120_000,
  waitMs: 10_000,
  /** A long poll looks like any other request until then. */
  settleMs: 1000,
  keyChords: 50,
  /** Chrome types line by line, in time that grows with the square of their number. */
  typedLines: 200,
  uploadBytes: 256 * MiB,
  uploadChunkBytes: 720 * KiB,
  scriptCalls: 1000,
  scriptMs: 120_000,
  /** A script's return value, a log line, or a call's arguments. */
  scriptMessageChars: 1_000_000,
  scriptValues: 200_000,
  scriptLogLines: 50,
  scriptStartMs: 10_000,
  stepDepth: 2,
} as const;
