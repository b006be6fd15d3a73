/** Far above any real CRD: etcd stores objects of at most 1.5 MB. */
export const MAX_INPUT_BYTES = 128 * 1024 * 1024;
