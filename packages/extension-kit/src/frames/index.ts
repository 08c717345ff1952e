export { PageGone } from '../page/protocol.js';
export { Frame, topFrame } from './frame.js';
export { type Located, locate, type Target } from './locate.js';
export { type Page, pagesService } from './pages.js';
export { descendantsOf, frameIn, hostOf, offsetOf } from './tree.js';
