import { createBridge } from '@genkan/extension-kit';
import { tools } from './lone-tool.js';

createBridge({ tools });
