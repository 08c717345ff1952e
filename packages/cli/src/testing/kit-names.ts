import type * as kit from '@genkan/extension-kit';

// Only the kit's types are imported, so that none of it loads in Node. They keep these names in step with it.
export const VIEW_PORT: typeof kit.VIEW_PORT = 'genkan-view';
export const SCREENS: Pick<typeof kit.SCREENS, 'prompt' | 'options'> = {
  prompt: 'prompt.html',
  options: 'options.html',
};
