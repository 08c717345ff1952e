import { defineTool } from '@genkan/core';
import { implement, standardTools } from '@genkan/extension-kit';
import { z } from 'zod';

const archive = defineTool({
  name: 'mail_archive',
  description: 'Archive the message with this subject.',
  input: z.strictObject({ subject: z.string() }),
  output: z.object({ archived: z.boolean() }),
  scope: 'page',
  risk: 'commit', // The person confirms each call, unless they trust the site.
  summary: ({ subject }) => `Archive “${subject}”`,
});

function inPage({ subject }) {
  const message = [...document.querySelectorAll('[data-subject]')].find((row) => row.dataset.subject === subject);
  message?.querySelector('.archive').click();
  return { archived: message !== undefined };
}

export const tools = [...standardTools, implement(archive, ({ input, page }) => page.run(inPage, input))];
