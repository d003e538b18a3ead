extern sage_canvas *canvas;
