import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Format } from './format.js';
import { jsonFormat } from './json.js';
import { tomlFormat } from './toml.js';

/** An MCP client whose settings Genkan can edit. */
export interface Agent {
  name: string;
  title: string;
  /** Its settings for all of this user's projects. */
  path: string;
  format: Format;
  /** Whether this user has run it. */
  found: boolean;
}

function applicationData(): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support');
  if (process.platform === 'win32') return process.env.APPDATA || join(homedir(), 'AppData', 'Roaming');
  return process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
}

function agent(name: string, title: string, path: string, format: Format, folder = dirname(path)): Agent {
  return { name, title, path, format, found: existsSync(path) || existsSync(folder) };
}

export function knownAgents(): Agent[] {
  const { CLAUDE_CONFIG_DIR, CODEX_HOME } = process.env;
  const [home, apps, stdio] = [homedir(), applicationData(), { type: 'stdio' }];
  return [
    agent(
      'claude-code',
      'Claude Code',
      join(CLAUDE_CONFIG_DIR || home, '.claude.json'),
      jsonFormat('mcpServers', stdio),
      CLAUDE_CONFIG_DIR || join(home, '.claude'),
    ),
    agent(
      'claude-desktop',
      'Claude Desktop',
      join(apps, 'Claude', 'claude_desktop_config.json'),
      jsonFormat('mcpServers'),
    ),
    agent('codex', 'Codex', join(CODEX_HOME || join(home, '.codex'), 'config.toml'), tomlFormat),
    agent('cursor', 'Cursor', join(home, '.cursor', 'mcp.json'), jsonFormat('mcpServers')),
    agent('vscode', 'VS Code', join(apps, 'Code', 'User', 'mcp.json'), jsonFormat('servers', stdio)),
  ];
}
