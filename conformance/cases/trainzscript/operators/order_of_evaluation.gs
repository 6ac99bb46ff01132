class Order isclass GameObject
{
  int[] cells = new int[3];
  int calls;

  int Next() { return calls++; }
  Order Self() { calls++; return me; }

  thread void main(void)
  {
    // What has been joined so far is not changed by a later part.
    string line = "12 34";
    Interface.Print(line + "|" + Str.UnpackInt(line) + "|" + line); // expect: 12 34|12| 34

    cells[Next()] += 5;
    cells[Next()]++;
    Self().cells[2] -= Next();
    Interface.Print(cells[0] + " " + cells[1] + " " + cells[2] + " " + calls); // expect: 5 1 -3 4

    int i = 1;
    cells[i] = i = 2;
    Interface.Print(cells[1] + " " + (i + i++ + i));                // expect: 2 7

    string s = "a";
    Interface.Print(s[0] = 321);                                    // expect: 65
    s[0, 1] += "b";
    Interface.Print(s);                                             // expect: Ab
  }
};
