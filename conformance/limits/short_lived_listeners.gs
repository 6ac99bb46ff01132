// ends with: done
class Job isclass GameObject
{
    public void Start() { AddHandler(me, "Job", "", "Heard"); }
    void Heard(Message msg) { GetId(); GetGameObjectID(); }
};

class Main isclass GameObject
{
    void Heard(Message msg) { }

    thread void main()
    {
        int i;
        for (i = 0; i < 100000; i++)
        {
            Job job = new Job();
            job.Start();
            AddHandler(job, "Job", "Done", "Heard");
            SendMessage(job, "Job", "Done");
        }
        Interface.Print("done");
    }
};
