class Large isclass GameObject
{
  thread void main(void)
  {
    Soup soup = Constructors.NewSoup();
    int i, sum;
    for (i = 0; i < 300; i++)
      soup.SetNamedTag("Wagon" + i, i);
    for (i = 0; i < 300; i++)
      if (i % 3 != 0)
        soup.RemoveNamedTag("WAGON" + i);
    soup.RemoveNamedTag("wagon0");
    soup.SetNamedTag("wagon1", 1000);
    Soup copy = Constructors.NewSoup();
    copy.Copy(soup);
    soup.Clear();
    for (i = 0; i < 300; i++)
      sum = sum + copy.GetNamedTagAsInt("wagon" + i);
    Interface.Print(soup.CountTags() + " " + copy.CountTags() + " " + sum); // expect: 0 100 15850
    Interface.Print(copy.GetIndexedTagName(0) + " " + copy.GetIndexForNamedTag("Wagon1")); // expect: Wagon3 99

    Soup deep = soup;
    for (i = 0; i < 2000; i++)
      deep = deep.GetNamedSoupAdd("next");
    copy.Copy(soup);
    for (i = 0; copy.CountTags() > 0; i++)
      copy = copy.GetNamedSoup("next");
    Interface.Print(i); // expect: 2000
  }
};
