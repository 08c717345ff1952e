import { Pairing } from './options/pairing.js';
import { mount } from './shared/screen.js';

mount(Pairing);
