#include <sage/declare.h>

#define SCALAR(Type, text, type_kind) \
    const sage_type sage_type_of_##Type = {.name = (text), .kind = (type_kind), .size = sizeof(Type)}
#define VECTOR(Type, text, type_kind, ...)  \
    const sage_type sage_type_of_##Type = { \
        .name = (text),                     \
        .kind = (type_kind),                \
        .size = sizeof(Type),               \
        .fields = (const sage_field[]){SAGE_MAP_(SAGE_FIELD_, Type, __VA_ARGS__){0}}}

const sage_type sage_type_of_sage_none = {.name = "none", .kind = SAGE_KIND_STRUCT};
const sage_type sage_type_of_string = {.name = "string", .kind = SAGE_KIND_STRING};
SCALAR(bool, "bool", SAGE_KIND_BOOL);
SCALAR(int8_t, "i8", SAGE_KIND_I8);
SCALAR(int16_t, "i16", SAGE_KIND_I16);
SCALAR(int32_t, "i32", SAGE_KIND_I32);
SCALAR(int64_t, "i64", SAGE_KIND_I64);
SCALAR(uint8_t, "u8", SAGE_KIND_U8);
SCALAR(uint16_t, "u16", SAGE_KIND_U16);
SCALAR(uint32_t, "u32", SAGE_KIND_U32);
SCALAR(uint64_t, "u64", SAGE_KIND_U64);
SCALAR(float, "f32", SAGE_KIND_F32);
SCALAR(double, "f64", SAGE_KIND_F64);
SCALAR(sage_id, "id", SAGE_KIND_ID);
VECTOR(sage_vec2, "vec2", SAGE_KIND_VEC2, x, y);
VECTOR(sage_vec3, "vec3", SAGE_KIND_VEC3, x, y, z);
VECTOR(sage_vec4, "vec4", SAGE_KIND_VEC4, x, y, z, w);
VECTOR(sage_quat, "quat", SAGE_KIND_QUAT, x, y, z, w);
SAGE_STRUCT(sage_action_value, x, y, down, player);
