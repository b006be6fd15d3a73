// A package's own markers, and the group and version that they give it.
import { Diagnostics } from "../../common/diagnostics.js";
import type { GroupVersion } from "../model.js";
import type { Commented, PackageDeclaration, TypeDeclaration } from "./declarations.js";
import { reportIgnored } from "./ignored.js";
import {
  isPackageMarker,
  type Markers,
  readMarkers,
  warnOfOverruled,
  reportStrayMarkers,
} from "./markers.js";
import { isBuiltinPackage } from "./well-known.js";

const VERSION = /^v\d+(?:(?:alpha|beta)\d*)?$/;

/** A package, with its markers read once. */
export class MarkedPackage {
  readonly declaration: PackageDeclaration;
  /** True if the user named it, rather than some type importing it. */
  readonly root: boolean;
  readonly builtin: boolean;
  /** For faults in its markers. Only the user's own packages have them reported. */
  readonly diagnostics: Diagnostics;
  readonly markers: Markers;
  readonly version: string | undefined;
  /** Undefined if neither a marker nor its code states one. */
  readonly statedGroup: string | undefined;
  readonly #markersOf = new Map<Commented, Markers>();

  constructor(declaration: PackageDeclaration, root: boolean, diagnostics: Diagnostics) {
    this.declaration = declaration;
    this.root = root;
    this.builtin = isBuiltinPackage(declaration.path);
    this.diagnostics = (root || declaration.own === true) && !this.builtin ? diagnostics : new Diagnostics();
    if (this.diagnostics === diagnostics) reportStrayMarkers(declaration.strays?.() ?? [], diagnostics);
    const aboveTypes = [...declaration.types.values()].flatMap(({ detached }) =>
      detached.filter(isPackageMarker),
    );
    this.markers = readMarkers([...declaration.comments, ...aboveTypes], "package", this.diagnostics);
    const registered = declaration.registered?.() ?? {};
    this.version = this.#chooseVersion(registered.version);
    this.statedGroup = this.#chooseGroup(registered.group);
    const optional = this.markers.last("kubebuilder:validation:Optional");
    const required = this.markers.last("kubebuilder:validation:Required");
    if (optional !== undefined && required !== undefined)
      warnOfOverruled(required, optional, this.diagnostics);
  }

  /** As client-gen does, the user's own packages fall back on the parent folder for a group. */
  get home(): GroupVersion | undefined {
    const group = this.statedGroup ?? (this.root ? this.declaration.parentFolder : undefined);
    if (group === undefined || this.version === undefined || this.markers.has("kubebuilder:skip"))
      return undefined;
    return { group, version: this.version };
  }

  /** For a package with kinds: its Go clients would ask for another group than its CRDs serve. */
  checkGroup(): void {
    const marker = this.markers.last("groupName");
    const registered = this.declaration.registered?.().group;
    if (marker === undefined || registered === undefined || registered === this.statedGroup) return;
    reportIgnored(this.diagnostics, {
      message: `+groupName says "${this.statedGroup}", which outranks the "${registered}" that the package's code registers`,
      location: marker.location,
      fix: "make the two agree",
    });
  }

  typeMarkers(type: TypeDeclaration): Markers {
    return this.#read(type, "type");
  }

  fieldMarkers(field: Commented): Markers {
    return this.#read(field, "field");
  }

  #read(commented: Commented, target: "type" | "field"): Markers {
    let markers = this.#markersOf.get(commented);
    if (markers === undefined) {
      const detached = commented.detached.filter((line) => target === "field" || !isPackageMarker(line));
      markers = readMarkers([...detached, ...commented.doc], target, this.diagnostics);
      this.#markersOf.set(commented, markers);
    }
    return markers;
  }

  #chooseVersion(registered: string | undefined): string | undefined {
    const { name, folder } = this.declaration;
    const marked = this.markers.last("versionName")?.value;
    if (marked !== undefined) return marked;
    if (name === folder && VERSION.test(name)) return name;
    if (registered !== undefined && !registered.startsWith("_")) return registered;
    return [name, folder].find((candidate) => VERSION.test(candidate));
  }

  #chooseGroup(registered: string | undefined): string | undefined {
    const marker = this.markers.last("groupName");
    return marker === undefined ? registered : (marker.value ?? "");
  }
}
