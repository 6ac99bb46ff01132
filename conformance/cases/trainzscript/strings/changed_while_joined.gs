// An operand is a reference, so it shows a later change; a finished join is a new string.
class Joins
{
  string Spoil(string text)
  {
    text[0] = 'z';
    return "!";
  }

  thread void main(void)
  {
    string name = "a";
    Interface.Print(name + Spoil(name));       // expect: z!
    name = "a";
    Interface.Print(name + "b" + Spoil(name)); // expect: ab!
    name = "a";
    Interface.Print("" + name + Spoil(name));  // expect: a!

    name = "abcdef";
    name[4, 2] = "X";
    name[1, 3] = name;
    Interface.Print(name);                     // expect: aabcdXefdXef
    Str.TrimLeft(name, name);
    Interface.Print(name.size());              // expect: 0
  }
};
