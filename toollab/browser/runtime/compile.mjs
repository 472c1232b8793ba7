// Run by Node while the site is built. See toollab/browser/bytecode.py.
import { loadPyodide } from "pyodide";

const [packages, sitePackages, bytecode] = process.argv.slice(2);
const pyodide = await loadPyodide();
pyodide.mountNodeFS(sitePackages, packages);
pyodide.mountNodeFS("/bytecode", bytecode);
try {
  pyodide.runPython("from toollab.browser.bytecode import write; write('/bytecode')");
} catch (error) {
  console.error(error.message); // Node would print all of Pyodide's source with it
  process.exitCode = 1;
}
