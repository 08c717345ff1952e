import { z } from 'zod';

export const sha256Hex = z.string().regex(/^[\da-f]{64}$/);
export const programText = z.string().min(1).max(4000);

export const identitySchema = z.strictObject({
  user: z.string().max(200),
  pid: z.int().min(0),
  program: z
    .strictObject({
      path: programText,
      hash: sha256Hex,
      signer: programText.optional(),
      interpreter: z.boolean(),
      script: programText.optional(),
    })
    .nullable(),
  tokenHash: sha256Hex.optional(),
});

/** What a process runs. */
export interface Program {
  /** The real path of its executable image. */
  path: string;
  /** The SHA-256 of that image, in hex. */
  hash: string;
  /** Who signed the image, on macOS and Windows. */
  signer?: string;
  /** Whether the image is a shell or a language runtime, and so says little about what runs. */
  interpreter: boolean;
  /** What an interpreter was told to run. It comes from the command line, which a process can rewrite. */
  script?: string;
}

/** A process, as the operating system describes it. */
export interface Identity {
  /** A uid, or on Windows a SID. */
  user: string;
  pid: number;
  /** `null` if the process could not be measured. */
  program: Program | null;
  /** The SHA-256 of the client token that it presented, if any. */
  tokenHash?: string;
}
