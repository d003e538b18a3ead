// What a page and the debug tools need of input, beyond what a game does.
#ifndef SG_INTERNAL_INPUT_H
#define SG_INTERNAL_INPUT_H

#include <sage/input.h>
#include <sage/internal/base.h>

SAGE_BEGIN_DECLS

// While lent, the pointer is free and the mouse drives no action. The game's lock returns afterwards.
SG_SHARED void sg_input_lend_pointer(sage_input *input, bool lent);
// A finger or the mouse was pressed outside the picture, as on a page's menu. It drives no action.
SG_SHARED void sg_input_note_pointer(sage_input *input, bool is_finger);

SAGE_END_DECLS

#endif
