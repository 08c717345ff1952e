import type { HealthCheck } from '@genkan/core';
import type { ToExtension } from '@genkan/core/protocol';
import type { AuditEvent } from '../audit/log.js';
import type { BrowserName } from '../install/browsers.js';
import type { TrustStore } from '../trust/store.js';

/** Options of {@link runNativeHost}. */
export interface NativeHostOptions {
  trust: TrustStore;
  /** The extension that started the host. The default is the reference extension. */
  extensionId?: string;
  /** The checks that the extension's options page shows. */
  health?(): Promise<HealthCheck[]>;
  /**
   * The host's registration with browsers. `repair` runs only once the person has proved presence, and is given the
   * browser if they chose one.
   */
  registration?: { status(): Promise<HealthCheck[]>; repair(browser?: BrowserName): Promise<unknown> };
}

/** What every part of one host shares. */
export interface HostContext {
  trust: TrustStore;
  extensionId: string;
  /** @throws `TOO_LARGE`, having sent nothing. */
  send(frame: ToExtension): void;
  /** Records an event under this browser's label. */
  audit(event: AuditEvent): void;
}

/** A browser profile that has proved its key on this connection. */
export interface Browser {
  id: string;
  /** What it calls itself, which becomes its first label. */
  name: string;
  /** Its challenge, which every signature on this connection is bound to. */
  nonce: string;
}
