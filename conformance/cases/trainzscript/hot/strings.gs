class Strings isclass GameObject
{
  string Aspect() { return "caution ahead"; }
  bool IsSame(string a, string b) { return a == b; }

  thread void main(void)
  {
    string all = "abcdefghijklmnopqrs";
    int pass, length, at, same = 0, changed = 0, fresh = 0;

    // Every length around a machine word, with stale bytes past the end.
    for (pass = 0; pass < 200; pass++)
      for (length = 1; length <= all.size(); length++)
        for (at = 0; at < length; at++)
        {
          string cut = all + "";
          cut[length,] = "";
          if (IsSame(cut, all[0, length])) same++;
          cut[at] = '-';
          if (IsSame(cut, all[0, length])) changed++;
        }
    Interface.Print(same + " " + changed); // expect: 38000 0
    Interface.Print(IsSame("", "") + " " + IsSame(null, "") + " " + IsSame("a", null)); // expect: true true false

    // A literal is a new string each time.
    for (pass = 0; pass < 30000; pass++)
    {
      string aspect = Aspect();
      if (aspect == "caution ahead") fresh++;
      aspect[0] = 'C';
      aspect[aspect.size()] = '!';
      all = aspect;
    }
    Interface.Print(fresh + " " + all); // expect: 30000 Caution ahead!
  }
};
