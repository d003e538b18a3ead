// usage: npm run server -- [--host ADDRESS] [--port N]
// Serves the site that `npm run build` wrote, and its matches, on one port.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { parseArgs } from 'node:util';
import sirv from 'sirv';
import serve from './matches';

const { host, port } = parseArgs({
    options: { host: { type: 'string', default: 'localhost' }, port: { type: 'string', default: '7243' } },
}).values;

const http = createServer(
    existsSync('dist')
        ? sirv('dist', { etag: true })
        : (_, response) =>
              response.writeHead(404).end('For the site, run "npm run build" and start the server again.'),
);
const server = await serve(http);
await once(http.listen(Number(port), host), 'listening');
server.handleSignals(0);
console.log(`Serving at http://${host}:${server.port}/`);
