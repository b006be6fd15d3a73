// A package with a kind for each way that English, as controller-gen knows it, makes a plural.
const WORDS = `Alias Analysis Apex Aquarium Axis Basis Beef Box Buffalo Bureau Bus Cache Cactus Chassis Child Class
  Config Corpus Criterion Curriculum Data Database Datum Day Deer Diagnosis Die Dwarf Echo Endpoints Equipment Fish Focus
  Foot Formula Gateway Genus Goose Guy Hero Hive House Human Index Info Ingress Key Knife Larva Leaf Louse Man Match Matrix
  Media Medium Mesh Metadata Metrics Mongo Mouse Museum Nebula News Octopus Ox People Person Photo Piano Plateau Policy
  Polyhedron Postgres Price Prometheus Proof Proxy Quantum Quiz Quota Radius Redis Repo Schema Series Settings Sheep Shelf
  Silo Soliloquy Spectrum Stadium Status Studio Taxon Tempo Thesis Thief Tomato Tooth Topaz Vertex Waltz Woman Zoo
  Checksum Consortium Delta Foreman Kafka Quorum Replica Sandbox Slice Topology Consensus Chaos Lambda Cilium`;

const ACRONYMS =
  "API DB DNS HTTPProxy ID IP MySQL NATS OAuth2 S3 TLS VPC DNSRecord ServiceCIDR NodeOS QoS AWSSQS VMX";

export function pluralsPackage(): string {
  const words = `${WORDS} ${ACRONYMS}`.split(/\s+/);
  return [
    "// +groupName=plurals.example.com",
    "package v1",
    'import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"',
    // A prefix of its own keeps `Person` and `People` from claiming one plural.
    ...words.map(
      (word, index) =>
        `type K${index}${word} struct {\n` +
        '\tmetav1.TypeMeta `json:",inline"`\n\tmetav1.ObjectMeta `json:"metadata"`\n}',
    ),
  ].join("\n");
}
