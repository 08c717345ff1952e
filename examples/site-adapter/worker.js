import { createBridge } from '@genkan/extension-kit';
import { tools } from './tools.js';

createBridge({ tools });
