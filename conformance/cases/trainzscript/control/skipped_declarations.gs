// A local is zero when a jump skips its declaration, even if an earlier turn gave it a value.
class Skips isclass GameObject
{
  thread void main(void)
  {
    int turn;
    string seen = "";
    for (turn = 0; turn < 2; turn++)
    {
      switch (turn)
      {
        case 0:
          int load = 7;
        case 1:
          seen = seen + load;
      }
      if (turn == 1)
        goto late;
      int speed = 4;
    late:
      seen = seen + speed + " ";
    }
    Interface.Print(seen + "end"); // expect: 74 00 end

    int kept = 1;
  again:
    kept = kept * 3;
    if (kept < 20)
      goto again;
    Interface.Print(kept); // expect: 27
  }
};
