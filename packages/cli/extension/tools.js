import { standardTools } from '@genkan/extension-kit';
import { scriptRunTool } from '@genkan/extension-kit/sandbox';

export const tools = [...standardTools, scriptRunTool];
