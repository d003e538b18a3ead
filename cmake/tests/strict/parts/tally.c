// Code that writes a global can only go into a shared library if it is position independent.
int tally;

int count_one(void)
{
    return ++tally;
}
