/** A spot light in fog, under react-three-fiber. Frames are drawn only when something changes. */

import { Canvas } from "@react-three/fiber";
import { StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";
import { Fog } from "./fog";

function App() {
  const [foggy, setFoggy] = useState(true);
  return (
    <div style={{ position: "fixed", inset: 0, background: "black", color: "white" }}>
      <Canvas shadows="percentage" frameloop="demand" camera={{ position: [0, 1, 7], fov: 50 }}>
        {foggy && <Fog density={0.08} anisotropy={0.3} />}
        <spotLight position={[1, 4, 0]} angle={0.5} penumbra={0.3} intensity={200} castShadow />
        <mesh position={[0.3, 1, 0]} castShadow>
          <torusGeometry args={[0.5, 0.2]} />
          <meshStandardMaterial color="orange" />
        </mesh>
        <mesh position-y={-1.5} rotation-x={-Math.PI / 2} receiveShadow>
          <planeGeometry args={[40, 40]} />
          <meshStandardMaterial color="grey" />
        </mesh>
      </Canvas>
      <label style={{ position: "absolute", bottom: 8, left: 8 }}>
        <input type="checkbox" checked={foggy} onChange={() => setFoggy(!foggy)} /> Fog
      </label>
    </div>
  );
}

createRoot(document.body.appendChild(document.createElement("div"))).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
