/**
 * Code from `kgen clientset --runtime` refuses a runtime with a lower number than its own kgen had.
 * Raise it when generated code comes to need something that the last release's libraries lack.
 */
export const RUNTIME_VERSION: number = 1;
