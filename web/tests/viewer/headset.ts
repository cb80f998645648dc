import { metaQuest3, XRDevice } from "iwer";

const device = new XRDevice(metaQuest3, { stereoEnabled: true });
device.installRuntime({ forceInstall: true });
Object.assign(window, { device });
