import type { VNode } from 'preact';
import { Audit } from './options/audit.js';
import { Clients } from './options/clients.js';
import { Health } from './options/health.js';
import { Kill } from './options/kill.js';
import { Pairing } from './options/pairing.js';
import { Passkeys } from './options/passkeys.js';
import { PolicyEditor } from './options/policy.js';
import { Profile } from './options/profile.js';
import { Sites } from './options/sites.js';
import { Pending } from './shared/controls.js';
import { Brand } from './shared/parts.js';
import { mount, useScreen } from './shared/screen.js';
import { AUDIT, CLIENTS, HEALTH, KILL, PASSKEYS, POLICY, PROFILE, SITES } from './text/options.js';
import { PAIRING } from './text/pairing.js';

const SECTIONS = [
  { id: 'pairing', title: PAIRING.title, Body: Pairing, needsHost: false },
  { id: 'kill', title: KILL.title, Body: Kill, needsHost: false },
  { id: 'passkeys', title: PASSKEYS.title, Body: Passkeys, needsHost: true },
  { id: 'clients', title: CLIENTS.title, Body: Clients, needsHost: true },
  { id: 'sites', title: SITES.title, Body: Sites, needsHost: true },
  { id: 'policy', title: POLICY.title, Body: PolicyEditor, needsHost: true },
  { id: 'health', title: HEALTH.title, Body: Health, needsHost: true },
  { id: 'audit', title: AUDIT.title, Body: Audit, needsHost: false },
  { id: 'profile', title: PROFILE.title, Body: Profile, needsHost: false },
];

function Options(): VNode {
  const { view, t } = useScreen();
  const sections = SECTIONS.filter(({ needsHost }) => !needsHost || view.host.state === 'pinned');
  return (
    <div class="options">
      <header>
        <h1>
          <Brand />
        </h1>
        <nav>
          {sections.map(({ id, title }) => (
            <a key={id} href={`#${id}`}>
              {t(title)}
            </a>
          ))}
        </nav>
      </header>
      <main class="stack">
        <Pending />
        {sections.map(({ id, Body }) => (
          <Body key={id} />
        ))}
      </main>
    </div>
  );
}

mount(Options);
