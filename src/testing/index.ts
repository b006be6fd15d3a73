export { findClusterBinaries, type ClusterBinaries, type FindBinariesOptions } from "./cluster/binaries.js";
export type { CertificatePair } from "./cluster/certificates.js";
export { type BuildBinariesOptions, buildClusterBinaries } from "./cluster/go-build.js";
export type {
  CrdSource,
  TestClusterOptions,
  TestUser,
  TokenUser,
  WebhookConfigurationSource,
} from "./cluster/options.js";
export { startTestCluster, type TestCluster } from "./cluster/test-cluster.js";
export {
  checkConversion,
  type CheckConversionOptions,
  ConversionLossError,
  type ConversionReport,
} from "./conversion/check-conversion.js";
export { FakeClock } from "./fake-clock.js";
export type { InjectedFailure } from "./fake/failures.js";
export { FakeServer, type FakeServerOptions } from "./fake/fake-server.js";
export type { FakeTransportOptions } from "./fake/fake-transport.js";
export type { RequestFilter } from "./fake/filter.js";
export type { Interceptor } from "./fake/interceptors.js";
export type { ExecScript, PodFilter, ScriptedExec, ScriptedExit } from "./fake/pods/kubelet.js";
export type { ContainerLog } from "./fake/pods/log-file.js";
export type { RecordedRequest, RequestVerb } from "./fake/request.js";
