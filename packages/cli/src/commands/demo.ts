import { setTimeout as sleep } from 'node:timers/promises';
import { styleText } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { hasDisplay } from '../testing/chromium.js';
import { type Answer, startSandbox } from '../testing/index.js';
import { openShop } from './demo/shop.js';
import { play, type Stage } from './demo/story.js';

/** How long a visible browser rests on each step, so that it can be followed. */
const PAUSE_MS = 1200;

function print(style: Parameters<typeof styleText>[0], mark: string, text: string): void {
  const lines = `${mark}${text.replaceAll('\n', `\n${' '.repeat(mark.length)}`)}`;
  console.log(process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, lines) : lines);
}

/** Plays the main job in a throw-away profile, and prints each call, prompt and reply. */
export async function runDemo(): Promise<void> {
  const visible = hasDisplay(process.env);
  const pause = (): Promise<void> => sleep(visible ? PAUSE_MS : 0);
  print('dim', '', 'Starting Chromium on a throw-away profile. A script plays both the agent and the person.');

  await using box = await startSandbox({ headless: !visible });
  const [shop, elsewhere] = await Promise.all([openShop(), openShop()]);
  const client = new Client({ name: 'genkan-demo', version: '1.0.0' });

  const call: Stage['call'] = async (name, args = {}, answer: Answer = 'deny') => {
    box.onPrompt = async ({ kind, screen }) => {
      const question = await screen.evaluate<string, []>('document.querySelector("main").innerText');
      const [title, ...details] = question.trim().split(/\s*\n\s*/);
      print('yellow', '  ? ', `${kind} prompt: ${title}`);
      print(
        'dim',
        '    ',
        details
          .join(' · ')
          .replace(/(.{1,100})(?: |$)/g, '$1\n')
          .trimEnd(),
      );
      await pause();
      print('yellow', '  ! ', `the person chooses: ${answer}`);
      return answer;
    };
    print('cyan', '→ ', `${name} ${JSON.stringify(args)}`);
    const { content, isError } = (await client.callTool({ name, arguments: args })) as CallToolResult;
    const reply = content.map((block) => (block.type === 'text' ? block.text : `[${block.type}]`)).join('\n');
    print(isError ? 'red' : 'reset', '← ', reply);
    // An agent never takes the focus, so the person brings its tab forward to watch.
    if (visible && name === 'tab_open') {
      await box.evaluate(async (origin) => {
        const tab = (await chrome.tabs.query({})).find(({ url }) => url?.startsWith(origin));
        if (tab?.id) await chrome.tabs.update(tab.id, { active: true });
      }, shop.origin);
    }
    await pause();
    return reply;
  };

  try {
    await client.connect(new StdioClientTransport(box.mcp));
    await play({ shop, elsewhere, call, chapter: (title) => print('bold', '', `\n${title}`) });
    print('green', '', '\nThat is Genkan. Run `genkan setup` to use it with your own browser.');
  } finally {
    shop.close();
    elsewhere.close();
    await client.close();
  }
}
