import { standardTools } from '@genkan/extension-kit';
import { scriptRunTool } from '@genkan/extension-kit/sandbox';
import { pageScriptTools } from '@genkan/extension-kit/scripts';

export const tools = [...standardTools, ...pageScriptTools(), scriptRunTool];
