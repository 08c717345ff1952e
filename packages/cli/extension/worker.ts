import { createBridge, standardTools } from '@genkan/extension-kit';

createBridge({ tools: standardTools });
