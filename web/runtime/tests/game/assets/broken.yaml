scene: absent.glb
