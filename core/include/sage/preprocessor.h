// The preprocessor plumbing behind declare.h. Nothing here is for games to use.
#ifndef SAGE_PREPROCESSOR_H
#define SAGE_PREPROCESSOR_H

// clang-format off
#define SAGE_JOIN_(a, b) SAGE_JOIN_NOW_(a, b)
#define SAGE_JOIN_NOW_(a, b) a##b
#define SAGE_OPEN_(...) __VA_ARGS__
#define SAGE_APPLY_(macro, ...) macro(__VA_ARGS__)
#define SAGE_FIRST_(first, ...) first
#define SAGE_SECOND_(...) SAGE_SECOND_NOW_(__VA_ARGS__)
#define SAGE_SECOND_NOW_(first, second, ...) second

// 1 if the argument is in parentheses, else 0.
#define SAGE_IS_GROUP_(x) SAGE_SECOND_(SAGE_GROUP_PROBE_ x, 0, ~)
#define SAGE_GROUP_PROBE_(...) ~, 1

#define SAGE_PICK_(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17, _18, _19, \
    _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, _33, _34, _35, _36, _37, _38, _39, _40, \
    _41, _42, _43, _44, _45, _46, _47, _48, picked, ...) picked
#define SAGE_ARITY_(...) SAGE_PICK_(__VA_ARGS__, 48, 47, 46, 45, 44, 43, 42, 41, 40, 39, 38, 37, 36, 35, \
    34, 33, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, \
    8, 7, 6, 5, 4, 3, 2, 1, ~)
#define SAGE_ONE_OR_MORE_(...) SAGE_PICK_(__VA_ARGS__, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, \
    MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, \
    MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, \
    MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, MORE_, ONE_, ~)

// m(c, item) for each of up to 48 items.
#define SAGE_MAP_(m, c, ...) SAGE_JOIN_(SAGE_MAP_, SAGE_ARITY_(__VA_ARGS__))(m, c, __VA_ARGS__)
#define SAGE_MAP_1(m, c, x) m(c, x)
#define SAGE_MAP_2(m, c, x, ...) m(c, x) SAGE_MAP_1(m, c, __VA_ARGS__)
#define SAGE_MAP_3(m, c, x, ...) m(c, x) SAGE_MAP_2(m, c, __VA_ARGS__)
#define SAGE_MAP_4(m, c, x, ...) m(c, x) SAGE_MAP_3(m, c, __VA_ARGS__)
#define SAGE_MAP_5(m, c, x, ...) m(c, x) SAGE_MAP_4(m, c, __VA_ARGS__)
#define SAGE_MAP_6(m, c, x, ...) m(c, x) SAGE_MAP_5(m, c, __VA_ARGS__)
#define SAGE_MAP_7(m, c, x, ...) m(c, x) SAGE_MAP_6(m, c, __VA_ARGS__)
#define SAGE_MAP_8(m, c, x, ...) m(c, x) SAGE_MAP_7(m, c, __VA_ARGS__)
#define SAGE_MAP_9(m, c, x, ...) m(c, x) SAGE_MAP_8(m, c, __VA_ARGS__)
#define SAGE_MAP_10(m, c, x, ...) m(c, x) SAGE_MAP_9(m, c, __VA_ARGS__)
#define SAGE_MAP_11(m, c, x, ...) m(c, x) SAGE_MAP_10(m, c, __VA_ARGS__)
#define SAGE_MAP_12(m, c, x, ...) m(c, x) SAGE_MAP_11(m, c, __VA_ARGS__)
#define SAGE_MAP_13(m, c, x, ...) m(c, x) SAGE_MAP_12(m, c, __VA_ARGS__)
#define SAGE_MAP_14(m, c, x, ...) m(c, x) SAGE_MAP_13(m, c, __VA_ARGS__)
#define SAGE_MAP_15(m, c, x, ...) m(c, x) SAGE_MAP_14(m, c, __VA_ARGS__)
#define SAGE_MAP_16(m, c, x, ...) m(c, x) SAGE_MAP_15(m, c, __VA_ARGS__)
#define SAGE_MAP_17(m, c, x, ...) m(c, x) SAGE_MAP_16(m, c, __VA_ARGS__)
#define SAGE_MAP_18(m, c, x, ...) m(c, x) SAGE_MAP_17(m, c, __VA_ARGS__)
#define SAGE_MAP_19(m, c, x, ...) m(c, x) SAGE_MAP_18(m, c, __VA_ARGS__)
#define SAGE_MAP_20(m, c, x, ...) m(c, x) SAGE_MAP_19(m, c, __VA_ARGS__)
#define SAGE_MAP_21(m, c, x, ...) m(c, x) SAGE_MAP_20(m, c, __VA_ARGS__)
#define SAGE_MAP_22(m, c, x, ...) m(c, x) SAGE_MAP_21(m, c, __VA_ARGS__)
#define SAGE_MAP_23(m, c, x, ...) m(c, x) SAGE_MAP_22(m, c, __VA_ARGS__)
#define SAGE_MAP_24(m, c, x, ...) m(c, x) SAGE_MAP_23(m, c, __VA_ARGS__)
#define SAGE_MAP_25(m, c, x, ...) m(c, x) SAGE_MAP_24(m, c, __VA_ARGS__)
#define SAGE_MAP_26(m, c, x, ...) m(c, x) SAGE_MAP_25(m, c, __VA_ARGS__)
#define SAGE_MAP_27(m, c, x, ...) m(c, x) SAGE_MAP_26(m, c, __VA_ARGS__)
#define SAGE_MAP_28(m, c, x, ...) m(c, x) SAGE_MAP_27(m, c, __VA_ARGS__)
#define SAGE_MAP_29(m, c, x, ...) m(c, x) SAGE_MAP_28(m, c, __VA_ARGS__)
#define SAGE_MAP_30(m, c, x, ...) m(c, x) SAGE_MAP_29(m, c, __VA_ARGS__)
#define SAGE_MAP_31(m, c, x, ...) m(c, x) SAGE_MAP_30(m, c, __VA_ARGS__)
#define SAGE_MAP_32(m, c, x, ...) m(c, x) SAGE_MAP_31(m, c, __VA_ARGS__)
#define SAGE_MAP_33(m, c, x, ...) m(c, x) SAGE_MAP_32(m, c, __VA_ARGS__)
#define SAGE_MAP_34(m, c, x, ...) m(c, x) SAGE_MAP_33(m, c, __VA_ARGS__)
#define SAGE_MAP_35(m, c, x, ...) m(c, x) SAGE_MAP_34(m, c, __VA_ARGS__)
#define SAGE_MAP_36(m, c, x, ...) m(c, x) SAGE_MAP_35(m, c, __VA_ARGS__)
#define SAGE_MAP_37(m, c, x, ...) m(c, x) SAGE_MAP_36(m, c, __VA_ARGS__)
#define SAGE_MAP_38(m, c, x, ...) m(c, x) SAGE_MAP_37(m, c, __VA_ARGS__)
#define SAGE_MAP_39(m, c, x, ...) m(c, x) SAGE_MAP_38(m, c, __VA_ARGS__)
#define SAGE_MAP_40(m, c, x, ...) m(c, x) SAGE_MAP_39(m, c, __VA_ARGS__)
#define SAGE_MAP_41(m, c, x, ...) m(c, x) SAGE_MAP_40(m, c, __VA_ARGS__)
#define SAGE_MAP_42(m, c, x, ...) m(c, x) SAGE_MAP_41(m, c, __VA_ARGS__)
#define SAGE_MAP_43(m, c, x, ...) m(c, x) SAGE_MAP_42(m, c, __VA_ARGS__)
#define SAGE_MAP_44(m, c, x, ...) m(c, x) SAGE_MAP_43(m, c, __VA_ARGS__)
#define SAGE_MAP_45(m, c, x, ...) m(c, x) SAGE_MAP_44(m, c, __VA_ARGS__)
#define SAGE_MAP_46(m, c, x, ...) m(c, x) SAGE_MAP_45(m, c, __VA_ARGS__)
#define SAGE_MAP_47(m, c, x, ...) m(c, x) SAGE_MAP_46(m, c, __VA_ARGS__)
#define SAGE_MAP_48(m, c, x, ...) m(c, x) SAGE_MAP_47(m, c, __VA_ARGS__)
// clang-format on

#endif
