// A rule that saves, restores and describes its routes: Soup, Str, joins and comparisons.

include "gs.gs"

class SavedRoute
{
    public string name;
    public string path;
    public string state;
    public int priority;

    public Soup GetProperties(void)
    {
        Soup soup = Constructors.NewSoup();

        soup.SetNamedTag("name", name);
        soup.SetNamedTag("path", path);
        soup.SetNamedTag("state", state);
        soup.SetNamedTag("priority", priority);
        return soup;
    }

    public void SetProperties(Soup soup)
    {
        name = soup.GetNamedTag("name");
        path = soup.GetNamedTag("path");
        state = soup.GetNamedTag("state");
        priority = soup.GetNamedTagAsInt("priority", 2);
    }
};

class Soups isclass GameObject
{
    define int ROUTES = 60;
    define int ROUNDS = 2500;

    SavedRoute[] routes = new SavedRoute[0];
    int seed = 101;
    int lefts = 0;
    int check = 0;

    int Random(int bound)
    {
        seed = seed * 1997 % 1048573;
        return seed % bound;
    }

    string MakePath(void)
    {
        string path = "";
        int i;

        for (i = 2 + Random(4); i > 0; i--)
        {
            path = path + "jn" + Random(500);
            if (Random(2) == 0) path = path + ":left,";
            else path = path + ":right,";
        }
        return path;
    }

    Soup Save(void)
    {
        Soup soup = Constructors.NewSoup();
        int i;

        soup.SetNamedTag("count", routes.size());
        for (i = 0; i < routes.size(); i++) soup.SetNamedSoup("route-" + i, routes[i].GetProperties());
        return soup;
    }

    void Restore(Soup soup)
    {
        int i;

        routes = new SavedRoute[soup.GetNamedTagAsInt("count")];
        for (i = 0; i < routes.size(); i++)
        {
            routes[i] = new SavedRoute();
            routes[i].SetProperties(soup.GetNamedSoup("route-" + i));
        }
    }

    void Advance(SavedRoute route)
    {
        if (route.state == "idle") route.state = "requested";
        else if (route.state == "requested")
        {
            string[] steps = Str.Tokens(route.path, ",");
            int i;

            for (i = 0; i < steps.size(); i++)
            {
                string[] parts = Str.Tokens(steps[i], ":");

                if (parts[1] == "left") lefts++;
                if (parts[0][0, 2] == "jn") check = (check * 31 + Str.ToInt(parts[0][2,])) % 1000003;
            }
            route.state = "locked";
        }
        else
        {
            route.path = MakePath();
            route.state = "idle";
        }
    }

    string Describe(SavedRoute route)
    {
        string state = Str.CloneString(route.state);

        Str.ToUpper(state);
        return "<tr><td><a href=live://property/" + route.name + ">" + route.name + "</a></td><td>"
            + state + "</td><td>" + route.priority + "</td></tr>";
    }

    thread void main(void)
    {
        int written = 0;
        int locked = 0;
        int i, round;

        for (i = 0; i < ROUTES; i++)
        {
            routes[i] = new SavedRoute();
            routes[i].name = "Platform " + (i % 9 + 1) + " to line " + i;
            routes[i].path = MakePath();
            routes[i].state = "idle";
            routes[i].priority = 1 + Random(3);
        }
        for (round = 0; round < ROUNDS; round++)
        {
            Restore(Save());
            for (i = 0; i < routes.size(); i++)
            {
                if (Random(4) > 0) Advance(routes[i]);

                string row = Describe(routes[i]);

                written = written + row.size();
                if (Str.Find(row, "LOCKED", 0) >= 0) locked++;
            }
        }
        Interface.Print("lefts " + lefts + " check " + check);
        Interface.Print("written " + written + " locked " + locked);
    }
};
