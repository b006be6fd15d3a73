import {
  createContext,
  createElement,
  type ReactElement,
  type ReactNode,
  useContext,
  useEffect,
  useState,
} from "react";
import type { Transport } from "../rest/transport.js";
import { SharedLists } from "./shared-lists.js";

export interface KubernetesProviderProps {
  /** Another one starts every hook afresh, unless `createFetchTransport` made both from equal options. */
  transport: Transport;
  children?: ReactNode;
}

const Lists = createContext<SharedLists | undefined>(undefined);

/** Gives the hooks below it their transport, and shares watches among them. It never closes the transport. */
export function KubernetesProvider({ transport, children }: KubernetesProviderProps): ReactElement {
  if (typeof (transport as Partial<Transport> | undefined)?.stream !== "function") {
    throw new TypeError("KubernetesProvider needs a transport, such as createFetchTransport({ server })");
  }
  const [lists, setLists] = useState(() => new SharedLists(transport));
  // React renders this again before its children, so none of them sees the last transport's objects.
  if (!lists.serves(transport)) setLists(new SharedLists(transport));
  useEffect(() => lists.adopt(transport), [lists, transport]);
  return createElement(Lists.Provider, { value: lists }, children);
}

export function useSharedLists(hook: string): SharedLists {
  const lists = useContext(Lists);
  if (lists !== undefined) return lists;
  throw new Error(`${hook} needs a <KubernetesProvider> above it, imported from the same package`);
}
