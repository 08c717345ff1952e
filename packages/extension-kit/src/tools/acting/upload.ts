import { browserTool, GenkanError, LIMITS } from '@genkan/core';
import { implement, type Tool, type UploadContext } from '../../gate/tool.js';
import { TAB_NEEDS } from '../needs.js';
import { perform } from './perform.js';
import { intentOf, type Plan, planAction } from './target.js';

/** An upload, with the file that the host has opened if the path may be read. */
interface UploadPlan extends Plan {
  opened?: { name: string; size: number };
}

/** The type that Chrome gives a file of this name. It tells only for a file that exists, so an empty one is made. */
async function typeOf(name: string): Promise<string> {
  const folder = await navigator.storage.getDirectory();
  const twin = crypto.randomUUID() + (/\.\w{1,16}$/.exec(name)?.[0] ?? '');
  const handle = await folder.getFileHandle(twin, { create: true });
  try {
    return (await handle.getFile()).type;
  } finally {
    await folder.removeEntry(twin);
  }
}

function readPart(context: UploadContext, picked: File | undefined, offset: number): Promise<string> {
  if (!picked) return context.readUpload(offset);
  return picked
    .slice(offset, offset + LIMITS.uploadChunkBytes)
    .arrayBuffer()
    .then((part) => new Uint8Array(part).toBase64());
}

const definition = browserTool('page_upload');

export const pageUpload: Tool = implement<typeof definition.input, typeof definition.output, UploadPlan>(
  definition,
  async (context) => {
    const { plan, file: picked } = context;
    const source = picked ?? plan.opened;
    if (!source) throw new GenkanError('USER_DENIED', 'The person picked no file.', 'Ask them which file to use.');
    if (source.size > LIMITS.uploadBytes) {
      throw new GenkanError('TOO_LARGE', `The file has more than ${LIMITS.uploadBytes} bytes.`, 'Use user_ask.');
    }
    const parts = Math.max(Math.ceil(source.size / LIMITS.uploadChunkBytes), 1);
    async function before(): Promise<void> {
      let data = await readPart(context, picked, 0);
      for (let index = 0; index < parts; index++) {
        const next = index + 1 < parts ? readPart(context, picked, (index + 1) * LIMITS.uploadChunkBytes) : '';
        [data] = await Promise.all([next, plan.frame.call('filePart', { data, index })]);
      }
    }
    return perform(context, {
      before,
      file: { name: source.name, size: source.size, type: await typeOf(source.name) },
    });
  },
  {
    ...TAB_NEEDS,
    async inspect(context) {
      const { path } = context.input;
      const plan = await planAction(context, context.input, { kind: 'upload' });
      const opened = path === undefined ? null : await context.openUpload(path);
      // The host's policy may allow a folder that the person has not accepted in this browser.
      if (!opened || !context.kit.policy().uploadRoots.includes(opened.root)) {
        return intentOf(plan, { pickFile: true, text: path });
      }
      return { ...intentOf(plan, { text: `${opened.path} (${opened.size} bytes)` }), plan: { ...plan, opened } };
    },
  },
);
