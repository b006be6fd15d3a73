// Builds the Kubernetes that data/cluster/go.mod pins into kgen's cache folder, unless it is there.
import { buildClusterBinaries } from "../src/testing/cluster/go-build.js";

console.log(await buildClusterBinaries());
