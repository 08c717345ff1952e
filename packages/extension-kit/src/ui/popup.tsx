import { mount } from './shared/screen.js';
import { HostBadge } from './shared/status.js';

mount(HostBadge);
