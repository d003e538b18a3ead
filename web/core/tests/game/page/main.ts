import { hashOfArithmetic } from './arithmetic.js';

void fetch('/report', { method: 'POST', body: hashOfArithmetic() });
