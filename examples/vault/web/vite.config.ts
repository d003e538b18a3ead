import { exampleConfig } from '../../../web/testing/example-site.js';

export default exampleConfig('vault');
