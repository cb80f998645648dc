/** An ordinary three.js app: a lamp circles among pillars. Two lines give it fog. */

import * as THREE from "three";
import { TyndallFog } from "tyndall";

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.toneMapping = THREE.AgXToneMapping;
renderer.shadowMap.enabled = true;
document.body.append(renderer.domElement);

const scene = new THREE.Scene();
new TyndallFog(renderer, scene, { density: 0.05 });

const stone = new THREE.MeshStandardMaterial({ color: "#8a8478" });
const floor = new THREE.Mesh(new THREE.PlaneGeometry(200, 200).rotateX(-Math.PI / 2), stone);
floor.receiveShadow = true;
scene.add(floor, new THREE.HemisphereLight("#405a8a", "#000000", 0.3));
for (let index = 0; index < 12; index++) {
  const pillar = new THREE.Mesh(new THREE.CylinderGeometry(0.3, 0.3, 5), stone);
  pillar.position.setFromCylindricalCoords(3, (index * Math.PI) / 6, 2.5);
  pillar.castShadow = pillar.receiveShadow = true;
  scene.add(pillar);
}

const lamp = new THREE.PointLight("#ffc98a", 80);
lamp.castShadow = true;
scene.add(lamp);

const camera = new THREE.PerspectiveCamera(50);
camera.position.set(2, 1.7, 11);
camera.lookAt(0, 2.2, 0);

function resize() {
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
addEventListener("resize", resize);
resize();

renderer.setAnimationLoop((milliseconds) => {
  lamp.position.setFromCylindricalCoords(1.2, milliseconds / 2000, 2.5);
  renderer.render(scene, camera);
});
