import { type Handlers, withBigInts } from "../../controller/index.js";
import {
  childPath,
  fieldOf,
  isEqual,
  isObject,
  type JsonObject,
  type KubernetesObject,
  quote,
} from "../../core/index.js";
import { messageOf } from "../../runtime/index.js";
import { applyDefaults, decode, type KindSchema } from "../../schema/index.js";

export interface Loss {
  /** Empty if a converter threw. */
  readonly path: string;
  readonly description: string;
}

/** What an object loses if it is stored as another version and read back. */
export async function lossOf(
  handlers: Handlers,
  object: KubernetesObject,
  home: KindSchema,
  away: KindSchema,
): Promise<Loss | undefined> {
  const storeAs = async (
    source: KubernetesObject,
    { descriptor, shape }: KindSchema,
  ): Promise<KubernetesObject> => {
    const converted = await handlers.convert(source, descriptor.apiVersion);
    decode(converted as unknown as JsonObject, shape());
    applyDefaults(converted as unknown as JsonObject, shape());
    return converted;
  };
  try {
    const back = await storeAs(await storeAs(object, away), home);
    return firstLoss(withBigInts(object, {}), withBigInts(back, {}), "");
  } catch (error) {
    return { path: "", description: messageOf(error) };
  }
}

/** A field that is added, or an empty list or object that goes, is no loss. */
function firstLoss(sent: unknown, back: unknown, path: string): Loss | undefined {
  if (isObject(sent) && (isObject(back) || back === undefined)) {
    for (const [key, value] of Object.entries(sent)) {
      const loss = firstLoss(value, fieldOf(back, key), childPath(path, key));
      if (loss) return loss;
    }
    return undefined;
  }
  if (Array.isArray(sent) && Array.isArray(back) && sent.length === back.length) {
    return sent.map((item, index) => firstLoss(item, back[index], `${path}[${index}]`)).find(Boolean);
  }
  if (isEqual(sent ?? null, back ?? (Array.isArray(sent) ? [] : null))) return undefined;
  const fate = back === undefined ? "is gone" : `came back as ${quote(back)}`;
  return { path, description: `${path} was ${quote(sent)}, and ${fate}` };
}
