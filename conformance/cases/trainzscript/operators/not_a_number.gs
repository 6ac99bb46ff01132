// NaN is true, equals nothing and is in no order, also in a loop that has been compiled.
class NotANumber
{
  thread void main(void)
  {
    float infinite = 1e38 * 10.0;
    float value = 0.0;
    int turn, below, notBelow, atLeast, same, truthy, sum;
    for (turn = 0; turn < 20000; turn++)
    {
      if (turn == 19990)
        value = infinite - infinite;
      if (value < 1) below++;
      if (!(value < 1)) notBelow++;
      if (value >= 1) atLeast++;
      if (value == value) same++;
      if (value) truthy++;
      sum = sum + (int)value;
    }
    Interface.Print(below + " " + notBelow + " " + atLeast); // expect: 19990 10 0
    Interface.Print(same + " " + truthy + " " + sum);        // expect: 19990 10 0
    Interface.Print(value + " " + -infinite);                // expect: nan -inf
    Interface.Print((int)infinite + " " + (int)-infinite);   // expect: 2147483647 -2147483648
  }
};
