import { runTests, withBrowser } from './harness';
import './pictures.test';
import './report.test';
import './screens.test';

await withBrowser(runTests);
