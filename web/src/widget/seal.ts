// In every document itself, since one that reloads may get no bridge. No content security policy covers WebRTC.
for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "RTCIceTransport", "RTCDataChannel"]) {
  Reflect.deleteProperty(window, name);
}
