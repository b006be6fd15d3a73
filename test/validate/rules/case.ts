/** An object, then every field that kgen blames: none if a server takes it. */
export type Case = [title: string, object: any, ...fields: string[]];

export const manifest = (apiVersion: string, kind: string, fields: object) => ({
  apiVersion,
  kind,
  ...fields,
});
