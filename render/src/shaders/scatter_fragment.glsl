flat in uvec4 v_value;
out uvec4 out_value;

void main()
{
    out_value = v_value;
}
