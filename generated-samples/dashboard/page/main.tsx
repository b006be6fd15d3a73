import { KubernetesProvider } from "kgen/react";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app.js";
import { transport } from "./client.js";

createRoot(document.getElementById("root")!).render(
  <StrictMode>
    <KubernetesProvider transport={transport}>
      <App />
    </KubernetesProvider>
  </StrictMode>,
);
