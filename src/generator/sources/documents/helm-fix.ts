export const HELM_FIX =
  "name the chart's folder as the input, or pipe `helm template <chart> --include-crds` into kgen";
