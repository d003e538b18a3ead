# In WebAssembly the engine runs only under the runtime, which loads physics for it.
if(NOT EMSCRIPTEN)
    sage_add_program(pasture ON sage::engine)
endif()
