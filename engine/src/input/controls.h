// The table of controls.
#ifndef SG_INPUT_CONTROLS_H
#define SG_INPUT_CONTROLS_H

#include <sage/input.h>

#define SG_MAX_CONTROLS 208

// What a source reports.
typedef enum sg_source_kind {
    SG_SOURCE_BUTTON,  // up or down
    SG_SOURCE_LEVER,   // from 0 to 1
    SG_SOURCE_STICK,   // a position in two axes
    SG_SOURCE_MOTION,  // this frame's travel in two axes
    SG_SOURCE_WHEEL,   // this frame's travel in one
    SG_SOURCE_POINTER, // a place in the picture
} sg_source_kind;

// A control is a source or a part of one. Parts follow their source in the table, in this order.
typedef enum sg_part {
    SG_PART_WHOLE,
    SG_PART_X,
    SG_PART_Y,
    SG_PART_RIGHT,
    SG_PART_LEFT,
    SG_PART_UP,
    SG_PART_DOWN,
} sg_part;

typedef struct sg_control {
    const char *name;
    const char *label; // NULL means the name
    sage_device_kind device;
    sg_source_kind kind;
    sg_part part;
} sg_control;

// NULL if there is no such control. Case does not count.
const sg_control *sg_control_find(const char *name);
const sg_control *sg_control_at(size_t index);
// The table index of a control's source.
size_t sg_control_source(const sg_control *control);
// A bit for each of the four directions of its source that a control takes.
unsigned sg_control_reach(const sg_control *control);
bool sg_control_has_two_axes(const sg_control *control);
bool sg_control_is_mouse(const sg_control *control);
bool sg_control_is_relative(const sg_control *control);
// A control's value, given its source's. One axis comes back as x.
sage_vec2 sg_control_read(const sg_control *control, sage_vec2 source);

#endif
