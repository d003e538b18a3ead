export type * from './api.js';
export { serveMatches } from './serve.js';
